# The servers behind the ssh, slurm and actions runners. Tests start their own, on loopback.
debian openssh-server openssh-client slurmctld slurmd slurm-client munge iproute2
conda act act
