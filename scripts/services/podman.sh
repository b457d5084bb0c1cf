# A container engine that needs no daemon. The tests make their own image.
debian podman runc
