"""Scripts that write the app's generated files. They are not in the wheel."""
