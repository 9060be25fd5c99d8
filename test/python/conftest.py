import tempfile

import pandas as pd
import pytest

from repldeck_data.loading.tables import load_table


@pytest.fixture(autouse=True)
def scratch_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


@pytest.fixture
def load(tmp_path):
    """Loads a file with this content, and checks that the load's standalone source gives the same table."""

    def load(content, **options):
        path = tmp_path / "data"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        outcome = load_table(str(path), **options)
        print("\n".join(outcome.lines))
        is_scan = options.get("lazy") and "converted copy" not in str(outcome.lines)
        if is_scan or isinstance(outcome.value, pd.DataFrame):
            source, variables = outcome.source("again"), {}
            assert "repldeck_" not in source
            exec(source, variables)
            if is_scan:
                assert "from_pandas" not in source
                assert variables["again"].collect().equals(outcome.value.collect())
            else:
                pd.testing.assert_frame_equal(variables["again"], outcome.value, check_exact=True)
        return outcome.value

    return load
