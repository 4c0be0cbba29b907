"""The lesson: one HTML document that runs the model in the browser."""
