package bench

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
)

// call returns the body of a successful answer, and keeps the connection for the next.
func call(ctx context.Context, method, url string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json") // Kafka Connect wants it, and ClickHouse ignores it
	request.Header.Set("Accept-Encoding", "identity")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusMultipleChoices {
		return nil, fmt.Errorf("%s: %.2000s", response.Status, answer)
	}
	return answer, err
}
