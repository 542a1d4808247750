package socket

import "golang.org/x/sys/unix"

const openPathOnly = unix.O_PATH

func peerUID(fd int) int {
	credentials, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return -1
	}
	return int(credentials.Uid)
}
