from apura.cli.main import main

main()
