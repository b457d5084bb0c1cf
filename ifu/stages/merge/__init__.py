"""Make an IFU branch, or add to one."""
