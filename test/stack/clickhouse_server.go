package stack

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

const clickHouseConfig = `<clickhouse>
	<logger><level>warning</level><console>true</console></logger>
	<listen_host>%s</listen_host>
	<tcp_port>%d</tcp_port>
	<http_port>%d</http_port>
	<path>./data/</path>
	<shutdown_wait_unfinished>1</shutdown_wait_unfinished>
	<users>
		<default>
			<password></password>
			<networks><ip>127.0.0.1</ip></networks>
			<profile>default</profile>
			<quota>default</quota>
		</default>
	</users>
	<profiles><default/></profiles>
	<quotas><default/></quotas>
</clickhouse>
`

// clickHouseServer launches an installed clickhouse binary.
type clickHouseServer struct {
	program string
	addrs   clickHouseAddrs
	client  *ClickHouse
}

func (s clickHouseServer) launch(ctx context.Context, dir string) (instance, error) {
	path := filepath.Join(dir, "config.xml")
	config := fmt.Appendf(nil, clickHouseConfig, loopback, s.addrs.native.Port(), s.addrs.http.Port())
	if err := os.WriteFile(path, config, 0o600); err != nil {
		return nil, err
	}
	// The watchdog would stand between the supervisor and the real server.
	args := []string{"env", "CLICKHOUSE_WATCHDOG_ENABLE=0", s.program, "server", "--config-file=" + path}
	return command{dir: dir, args: args}.serve(ctx, s.client.ping)
}
