"""The Learn page's parts."""
