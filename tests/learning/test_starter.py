import pytest

from nnes.learning.sources import gather
from nnes.learning.starter import write_starter


@pytest.mark.parametrize(("mode", "private"), [(0o600, True), (0o644, False)])
def test_a_starter_recipe_is_no_more_readable_than_its_table(tmp_path, mode, private):
    table, starter, usual = tmp_path / "visits.csv", tmp_path / "visits.yaml", tmp_path / "usual"
    table.write_text("fever,illness\n" + "yes,measles\nno,gout\n" * 4)
    table.chmod(mode)
    usual.touch()
    write_starter(*gather(table), str(table), starter, False)
    assert "measles" in starter.read_text()
    assert starter.stat().st_mode & 0o777 == (0o600 if private else usual.stat().st_mode & 0o777)
