def wait_until_quiet(bench):
    """Wait until the bench has the items ahead, and nothing more to ask."""
    bench.expect_idle()
    bench.page.wait_for_function("window.semalignWorkbench.session.connection.isIdle")
