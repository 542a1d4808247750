package socket

import "golang.org/x/sys/unix"

const openPathOnly = unix.O_RDONLY

func peerUID(fd int) int {
	credentials, err := unix.GetsockoptXucred(fd, unix.SOL_LOCAL, unix.LOCAL_PEERCRED)
	if err != nil {
		return -1
	}
	return int(credentials.Uid)
}
