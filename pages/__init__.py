"""The app's pages. They reach the library through `sentrep_core.api` alone."""
