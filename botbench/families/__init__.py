"""Where instances come from: a generator, a folder of files or a frozen suite."""
