// Package portmock holds moq mocks of the ports. Wrap a memory adapter in one to
// make a single call fail.
package portmock
