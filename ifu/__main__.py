from ifu.cli.main import main

main()
