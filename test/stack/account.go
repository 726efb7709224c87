package stack

import (
	"errors"
	"fmt"
	"os/user"
	"strconv"
)

// unprivilegedUser runs PostgreSQL and PgBouncer when the caller is root, which
// both refuse to be.
const unprivilegedUser = "nobody"

func unprivilegedIDs() (uid, gid uint32, err error) {
	account, err := user.Lookup(unprivilegedUser)
	if err != nil {
		return 0, 0, fmt.Errorf("find an account other than root: %w", err)
	}
	// Signed, because macOS numbers this account -2.
	signedUID, uidErr := strconv.ParseInt(account.Uid, 10, 64)
	signedGID, gidErr := strconv.ParseInt(account.Gid, 10, 64)
	return uint32(signedUID), uint32(signedGID), errors.Join(uidErr, gidErr)
}
