package stack

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// The server keeps no system logs, since the configuration names none.
const clickHouseConfig = `<clickhouse>
	<logger><level>warning</level><console>true</console></logger>
	<listen_host>%s</listen_host>
	<tcp_port>%d</tcp_port>
	<http_port>%d</http_port>
	<path>./data/</path>
	<access_control_path>./data/access/</access_control_path>
	<shutdown_wait_unfinished>1</shutdown_wait_unfinished>
	<send_crash_reports><enabled>false</enabled></send_crash_reports>

	<mlock_executable>false</mlock_executable>
	<background_schedule_pool_size>16</background_schedule_pool_size>
	<background_buffer_flush_schedule_pool_size>1</background_buffer_flush_schedule_pool_size>
	<background_message_broker_schedule_pool_size>1</background_message_broker_schedule_pool_size>
	<background_distributed_schedule_pool_size>2</background_distributed_schedule_pool_size>
	<asynchronous_metrics_update_period_s>60</asynchronous_metrics_update_period_s>

	<users>
		<default>
			<password></password>
			<networks><ip>127.0.0.1</ip></networks>
			<profile>default</profile>
			<quota>default</quota>
			<access_management>1</access_management>
		</default>
	</users>
	<profiles><default/></profiles>
	<quotas><default/></quotas>
%s</clickhouse>
`

// clickHouseServer launches a full server.
type clickHouseServer struct {
	program []string
	addrs   clickHouseAddrs
	cluster string // The configuration that makes it part of one.
	client  *ClickHouse
}

func (s clickHouseServer) launch(ctx context.Context, dir string) (instance, error) {
	path := filepath.Join(dir, "config.xml")
	config := fmt.Appendf(nil, clickHouseConfig, loopback, s.addrs.native.Port(), s.addrs.http.Port(), s.cluster)
	if err := os.WriteFile(path, config, 0o600); err != nil {
		return nil, err
	}
	// The watchdog would stand between the supervisor and the real server.
	args := slices.Concat([]string{"env", "CLICKHOUSE_WATCHDOG_ENABLE=0"}, s.program, []string{"--config-file=" + path})
	return command{dir: dir, args: args}.serve(ctx, s.client.ping)
}
