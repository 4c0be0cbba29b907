"""The papers' tables, the recipes of what ships, and the labels. The core never imports this."""
