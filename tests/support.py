"""What several test modules share."""

from ascinterp.frontend import Options, Source


def load_source(tmp_path, text, **options):
    path = tmp_path / "kernel.asc"
    path.write_text(text, encoding="utf-8")
    return Source(path, Options(**options))
