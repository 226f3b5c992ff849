"""The features that are timed, by the names that --only takes."""

from typing import NamedTuple

from benchmarks.features import experts, files
from benchmarks.features.served import Api, Pages


class Job:
    """A call of the method `action` on an interface. Each sample is a function that makes an argument at a scale."""

    def __init__(self, action, *samples, **options):
        self.action, self.samples, self.options = action, samples, options


class Feature(NamedTuple):
    title: str
    size: str  # the usual size of what is then made ten times as large
    job: Job
    without: tuple = ()  # interfaces that have the action, but cannot take these samples

    def is_offered_by(self, interface):
        return hasattr(interface, self.job.action) and not isinstance(interface, self.without)


CASES, ROWS, ATTRIBUTES, DAYS, SERIES = "1,000 cases", "10,000 rows", "30 attributes", "1,000 days", "4 series"
RULES = "20 rules"

LEARNING = {
    "learn": Feature("Learn classes", CASES, Job("learn", files.households)),
    "upload": Feature("Look a table over", CASES, Job("upload", files.households)),
    "intervals": Feature("Learn a value, with intervals", CASES, Job("learn", files.diamonds)),
    "recall": Feature("Learn with `--recall`", CASES, Job("learn", files.households, recall="yes:0.9")),
    "group": Feature("Validate by group", CASES, Job("learn", files.patients, group="person")),
    "time": Feature("Validate on later rows", CASES, Job("learn", files.bookings, order_by="arrival_date")),
    "dates": Feature("Learn from a date", CASES, Job("learn", files.bookings, split="random")),
    "text": Feature("Learn from text", CASES, Job("learn", files.bird_strikes)),
    "lists": Feature("Learn from lists", CASES, Job("learn", files.ratings)),
    "recipe": Feature(
        "Learn with rules, a formula and `raises`", f"{CASES}, {RULES}", Job("learn_recipe", files.recipe)
    ),
    "check": Feature("Check that recipe", f"{CASES}, {RULES}", Job("check", files.recipe)),
    "folds": Feature("Cross-validate, at quick effort", CASES, Job("cross_validate", files.households, effort="quick")),
}
TEACHING = {
    "correct": Feature("Teach one correction", CASES, Job("teach", experts.households, files.correction)),
    "append": Feature("Append a tenth more", CASES, Job("teach", experts.households, files.newcomers, append=True)),
    "again": Feature("Teach the whole table again", CASES, Job("teach", experts.households, files.households)),
    "diff": Feature("Compare two versions", CASES, Job("diff", experts.two_versions)),
}
ANSWERING = {
    "ask": Feature("Ask, with all facts", ATTRIBUTES, Job("ask", experts.tissues, files.tissue)),
    "partial": Feature("Ask, with three facts", ATTRIBUTES, Job("ask", experts.tissues, files.three_genes)),
    "doubt": Feature("Ask an unfamiliar case", ATTRIBUTES, Job("ask", experts.tissues, files.unfamiliar_tissue)),
    "explain": Feature("Ask, with the reasons", ATTRIBUTES, Job("explain", experts.tissues, files.tissue)),
    "similar": Feature("The same, among more cases", CASES, Job("explain", experts.households, files.household)),
    "consult": Feature("A whole interview", ATTRIBUTES, Job("consult", experts.tissues, experts.tissue_replies)),
    "why": Feature(
        "With rules, and `why` at each question",
        f"{CASES}, {RULES}",
        Job("consult", experts.with_rules, experts.household_replies, why=True),
        without=(Api,),
    ),
}
TABLES = {
    "predict": Feature("Answer a CSV file", ROWS, Job("predict", experts.usual, files.queries)),
    "gaps": Feature("With a tenth of the cells unknown", "1,000 rows", Job("predict", experts.usual, files.gaps)),
    "drift": Feature("With drift to report", ROWS, Job("predict", experts.usual, files.shifted), (Api,)),
    "fire": Feature("With rules", f"1,000 rows, {RULES}", Job("predict", experts.with_rules, files.households)),
    "words": Feature("With text", "1,000 rows", Job("predict", experts.bird_strikes, files.bird_strikes)),
    "header": Feature("With `--header 3`", ROWS, Job("predict", experts.usual, files.titled, header="3"), (Api,)),
    "xlsx": Feature("From xlsx to xlsx", ROWS, Job("predict", experts.usual, files.workbook, to="xlsx"), (Api,)),
    "parquet": Feature("From Parquet", ROWS, Job("predict", experts.usual, files.parquet), (Api,)),
    "jsonl": Feature("From JSON Lines", ROWS, Job("predict", experts.usual, files.json_lines), (Api,)),
    "query": Feature(
        "From SQLite, with `--query`",
        ROWS,
        Job("predict", experts.usual, files.database, query="SELECT * FROM cases"),
        without=(Pages, Api),
    ),
    "evaluate": Feature("Score an expert on a table", ROWS, Job("evaluate", experts.usual, files.queries)),
}
FORECASTING = {
    "series": Feature("Learn a series, 7 days ahead", DAYS, Job("learn", files.weather, horizon=7)),
    "forecast": Feature("Forecast it", DAYS, Job("forecast", experts.weather)),
    "hindcast": Feature("Answer each of its rows", DAYS, Job("predict", experts.weather, files.weather)),
    "grouped": Feature("Learn grouped series", SERIES, Job("learn", files.house_sales, horizon=3, group="city")),
    "forecasts": Feature("Forecast them", SERIES, Job("forecast", experts.house_sales)),
}
PASSING_ON = {
    "rules": Feature("Extract rules", CASES, Job("rules", experts.households)),
    "overview": Feature("An expert's Overview", CASES, Job("overview", experts.households)),
    "report": Feature("Write the report", CASES, Job("report", experts.households)),
    "export": Feature("Export, with cases", CASES, Job("export", experts.households)),
    "import": Feature("Import that", CASES, Job("import_", experts.exported)),
    "migrate": Feature("First write to a format 1 file", "10 experts", Job("migrate", experts.format_1)),
}
FEATURES = LEARNING | TEACHING | ANSWERING | TABLES | FORECASTING | PASSING_ON
