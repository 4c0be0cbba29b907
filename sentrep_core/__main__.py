from sentrep_core.cli import main

main()
