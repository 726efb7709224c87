package fault

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/pin-chessboard/pinsync/test/proxy"
)

// A route is links that break together: those of an instance to each server of a
// database, or that of all instances to a broker.
type route []*proxy.Link

// linkBrokers returns the pairs of a broker's address and its link's.
func (r *rig) linkBrokers() (pairs []string) {
	for i, addr := range r.kafkaProxies {
		r.routes["Kafka"] = append(r.routes["Kafka"], route{r.link(addr, r.kafka[i].ProxiedAddr())})
		pairs = append(pairs, r.brokers[i], addr)
	}
	return pairs
}

// linkDatabase adds a route to the servers, and returns the pairs of a server's address and its link's.
func linkDatabase[S interface{ Addr() string }](r *rig, name string, servers []S) (pairs []string) {
	var links route
	for _, server := range servers {
		addr := r.freeAddr()
		links, pairs = append(links, r.link(addr, server.Addr())), append(pairs, server.Addr(), addr)
	}
	r.routes[name] = append(r.routes[name], links)
	return pairs
}

// linked returns the settings of one more instance, which reaches the databases through links of its own.
func (r *rig) linked(brokers []string) (settings []string) {
	addrs := strings.NewReplacer(slices.Concat(brokers, linkDatabase(r, "PostgreSQL", r.postgres), linkDatabase(r, "ClickHouse", r.clickHouse))...)
	for _, setting := range r.direct {
		settings = append(settings, addrs.Replace(setting))
	}
	return settings
}

func (r *rig) link(addr, upstream string) *proxy.Link {
	link, err := proxy.Start(addr, upstream)
	must(r.t, err)
	r.t.Cleanup(link.Cut)
	return link
}

// linkFaults returns none for a server that the instances reach directly.
func (r *rig) linkFaults(server string) []fault {
	routes := r.routes[server]
	if len(routes) == 0 {
		return nil
	}
	cut := func(l *proxy.Link) error { l.Cut(); return nil }
	return []fault{
		{server + " link cut", onRoutes(routes, cut)},
		{server + " link reset", onRoutes(routes, (*proxy.Link).Reset)},
		{server + " link stalled", onRoutes(routes, (*proxy.Link).Stall)},
		{server + " answers lost", onRoutes(routes, (*proxy.Link).Mute)},
	}
}

// onRoutes breaks one route, or half the time all.
func onRoutes(all []route, breakLink func(*proxy.Link) error) inflict {
	return func(ctx context.Context, pick int, hold time.Duration) (err error) {
		links := slices.Concat(all...)
		if pick %= 2 * len(all); pick < len(all) {
			links = all[pick]
		}
		for _, link := range links {
			err = errors.Join(err, breakLink(link))
		}
		time.Sleep(hold)
		return errors.Join(err, links.heal(ctx))
	}
}

// cutOff calls do while no instance reaches the servers.
func (r *rig) cutOff(ctx context.Context, servers []string, do func() error) error {
	var links route
	for _, server := range servers {
		links = append(links, slices.Concat(r.routes[server]...)...)
	}
	for _, link := range links {
		link.Cut()
	}
	return errors.Join(do(), links.heal(ctx))
}

func (links route) heal(ctx context.Context) (err error) {
	for _, link := range links {
		err = errors.Join(err, link.Heal(ctx))
	}
	return err
}
