from sentrep_core.cli import build_app, main

if __name__ == "__main__":
    main(build_app())
