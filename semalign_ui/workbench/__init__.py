"""The review workbench: a browser component, and the server side that answers it."""
