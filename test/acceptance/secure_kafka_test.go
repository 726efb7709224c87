package acceptance

import (
	"crypto/tls"
	"crypto/x509"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl/plain"

	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

const password = "s3cr3t/p@ss word"

// moveToKfake gives the site a broker with the given options, which the test itself
// reaches with client.
func (s *site) moveToKfake(client []kgo.Opt, opts ...kfake.Opt) {
	var topics []string
	for _, topic := range allTopics {
		topics = append(topics, s.topic(topic))
	}
	cluster, err := kfake.NewCluster(append(opts, kfake.NumBrokers(1), kfake.SeedTopics(1, topics...))...)
	must(s.T, err)
	s.Cleanup(cluster.Close)
	s.kafka = s.connect(cluster.ListenAddrs(), client...)
	s.admin = kadm.NewClient(s.kafka)
	s.set("PINSYNC_KAFKA_BROKERS="+cluster.ListenAddrs()[0], "PINSYNC_KAFKA_TIMEOUT=3s")
}

// refused runs status with other settings, and wants one line without a password.
func (s *site) refused(settings ...string) string {
	s.Helper()
	other := *s
	other.settings = slices.Concat(s.settings, settings)
	complaint := other.run(2, "status").Stderr
	if strings.Count(complaint, "\n") != 1 || strings.Contains(complaint, "s3cr3t") {
		s.Errorf("want one line without the password, got:\n%s", complaint)
	}
	return complaint
}

// wantWorking has a rename consumed and published, with no password in sight.
func (s *site) wantWorking() {
	s.Helper()
	s.addProjects(1, 1, 1, "Old")
	in := s.start()
	s.consume(city(1, "New", 1))
	s.eventually("the project's event", func() bool { return s.end(projects) == 1 })
	for _, output := range []string{in.log(), s.run(0, "status").Stdout, s.run(0, "--help").Stdout, s.run(0, "run", "--help").Stdout} {
		if strings.Contains(output, "s3cr3t") {
			s.Errorf("the password is in:\n%s", output)
		}
	}
}

func TestKafkaTLSIsVerifiedAndMayBeMutual(t *testing.T) {
	s := handbookSite(t)
	authority := stacktest.Issue(t, nil, "")
	server, client := stacktest.Issue(t, authority, "127.0.0.1"), stacktest.Issue(t, authority, "127.0.0.1")
	trusted := x509.NewCertPool()
	trusted.AddCert(authority.Leaf)
	tester := []kgo.Opt{kgo.DialTLSConfig(&tls.Config{RootCAs: trusted, Certificates: []tls.Certificate{client.Certificate}})}

	s.moveToKfake(tester, kfake.TLS(&tls.Config{Certificates: []tls.Certificate{server.Certificate}}))
	s.contains(s.refused("PINSYNC_KAFKA_TLS=true"), "certificate signed by unknown authority")
	s.contains(s.refused(), "TLS")
	s.set("PINSYNC_KAFKA_TLS_CA_FILE=" + authority.CertFile)
	s.run(0, "status")

	s.moveToKfake(tester, kfake.TLS(&tls.Config{
		Certificates: []tls.Certificate{server.Certificate}, ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: trusted,
	}))
	s.refused()
	s.set("PINSYNC_KAFKA_TLS_CERT_FILE="+client.CertFile, "PINSYNC_KAFKA_TLS_KEY_FILE="+client.KeyFile)
	s.wantWorking()
}

var superuser = []kgo.Opt{kgo.SASL(plain.Auth{User: "tester", Pass: "tester"}.AsMechanism())}

func TestKafkaSASLWithThePasswordInAVariableOrAFile(t *testing.T) {
	t.Parallel()
	for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
		t.Run(mechanism, func(t *testing.T) {
			s := handbookSite(t)
			s.moveToKfake(superuser, kfake.EnableSASL(), kfake.Superuser("PLAIN", "tester", "tester"), kfake.Superuser(mechanism, "pinsync", password))
			s.set("PINSYNC_KAFKA_SASL_MECHANISM="+mechanism, "PINSYNC_KAFKA_SASL_USER=pinsync")
			if mechanism == "PLAIN" {
				s.contains(s.refused("PINSYNC_KAFKA_SASL_PASSWORD="+password), "PINSYNC_KAFKA_TLS", "clear text")
				s.set("PINSYNC_KAFKA_TLS=false")
			}
			s.contains(s.refused("PINSYNC_KAFKA_SASL_PASSWORD=wrong s3cr3t"), "SASL")
			if mechanism == "PLAIN" {
				s.set("PINSYNC_KAFKA_SASL_PASSWORD=" + password)
			} else {
				s.set("PINSYNC_KAFKA_SASL_PASSWORD_FILE=" + s.file(password+"\r\n"))
			}
			s.wantWorking()
		})
	}
}

func TestTheDocumentedKafkaACLsAreEnough(t *testing.T) {
	s := newSite(t, layout{})
	var acls []kfake.ACL
	allow := func(resource kmsg.ACLResourceType, name string, operations ...kmsg.ACLOperation) {
		for _, operation := range append(operations, kmsg.ACLOperationDescribe) {
			acls = append(acls, kfake.ACL{Resource: resource, Name: name, Pattern: kmsg.ACLResourcePatternTypeLiteral, Operation: operation, Allow: true})
		}
	}
	for _, topic := range allTopics {
		if topic != projects {
			allow(kmsg.ACLResourceTypeTopic, s.topic(topic), kmsg.ACLOperationRead)
		}
	}
	for _, topic := range []string{letters, developerLetters, projects} {
		allow(kmsg.ACLResourceTypeTopic, s.topic(topic), kmsg.ACLOperationWrite)
	}
	allow(kmsg.ACLResourceTypeGroup, s.group(cities), kmsg.ACLOperationRead)
	allow(kmsg.ACLResourceTypeGroup, s.group(developers), kmsg.ACLOperationRead)
	s.moveToKfake(superuser, kfake.EnableSASL(), kfake.EnableACLs(), kfake.Superuser("PLAIN", "tester", "tester"), kfake.User("PLAIN", "pinsync", password, acls...))
	s.set("PINSYNC_KAFKA_TLS=false", "PINSYNC_KAFKA_SASL_MECHANISM=PLAIN", "PINSYNC_KAFKA_SASL_USER=pinsync", "PINSYNC_KAFKA_SASL_PASSWORD="+password)

	s.wantWorking()
	s.consume(city(2, "", 1), emptyGUID())
	s.contains(s.run(0, "topics", "--sample=0").Stdout, "could not be checked", "DescribeConfigs")
	s.run(0, "verify", "handbook")
	s.run(1, "dlq", "replay", "developer")
	s.set("PINSYNC_HANDBOOK_GROUP=another")
	s.run(0, "migrate", "--reconfigure")
	s.contains(s.refused(), "GROUP_AUTHORIZATION_FAILED")
}
