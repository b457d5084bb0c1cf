conda gitea --no-deps "gitea=1.25"
