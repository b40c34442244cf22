"""The subcommands of `newsrec`. Each imports what it needs when run, so that --help is quick."""
