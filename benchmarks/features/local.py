"""Each job as a command and as Python. Both start from the knowledge base, and store or write what they make."""

import subprocess

import nnes
from benchmarks.features.experts import new_name
from benchmarks.timing import NNES


class Command:
    """Each job is a process of its own."""

    def learn(self, table, **options):
        _nnes("learn", table, name=new_name(), **options)

    learn_recipe = learn

    def check(self, recipe):
        _nnes("check", recipe)

    def cross_validate(self, table, **options):
        _nnes("evaluate", table, **options)

    def teach(self, expert, table, **options):
        _nnes("teach", expert, table, **options)

    def diff(self, expert):
        _nnes("diff", expert)

    def ask(self, expert, facts, **options):
        _nnes("ask", expert, *(f"{name}={fact}" for name, fact in facts.items()), **options)

    def explain(self, expert, facts):
        self.ask(expert, facts, explain=True)

    def consult(self, expert, replies, why=False):
        _nnes("consult", expert, typed="".join("why\n" * why + f"{reply}\n" for reply in replies.values()))

    def predict(self, expert, table, to="csv", **reading):
        _nnes("predict", expert, table, output=f"answers.{to}", force=True, **reading)

    def evaluate(self, expert, table):
        _nnes("evaluate", expert, table)

    def forecast(self, expert):
        _nnes("forecast", expert)

    def rules(self, expert):
        _nnes("rules", expert)

    def report(self, expert):
        _nnes("report", expert, output=f"{expert}.html")

    def export(self, expert):
        _nnes("export", expert, output=f"{expert}.yaml", with_cases=True)

    def import_(self, file):
        _nnes("import", file, name=new_name())

    def migrate(self, file):
        _nnes("use", "copy-0@1", kb=file)


def _nnes(*words, typed="", **options):
    flags = [f"--{name.replace('_', '-')}" + f"={value}" * (value is not True) for name, value in options.items()]
    done = subprocess.run([NNES, *words, *flags], input=typed, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"nnes {words[0]} failed:\n{done.stderr}")


class Python:
    """Each job is a call in this process."""

    def __init__(self):
        self.kb = nnes.KnowledgeBase()

    def learn(self, table, **options):
        nnes.learn_and_store(self.kb, table, name=new_name(), **options)

    learn_recipe = learn

    def check(self, recipe):
        nnes.check_recipe(recipe)

    def cross_validate(self, table, **options):
        nnes.evaluate(table, **options)

    def teach(self, expert, table, **options):
        nnes.teach_and_store(self.kb, expert, table, **options)

    def diff(self, expert):
        nnes.diff_versions(self.kb, expert)

    def ask(self, expert, facts):
        self.kb.load(expert).ask(facts).as_dict()

    def explain(self, expert, facts):
        self.kb.load(expert).explain(facts).as_dict()

    def consult(self, expert, replies, why=False):
        talk = self.kb.load(expert).consult()
        while question := talk.next_question():
            if why:
                talk.why(question.attribute)
            talk.tell(question.attribute, replies[question.attribute])
        talk.answer.reasons.as_dict()

    def predict(self, expert, table, to="csv", **reading):
        nnes.predict_to_file(self.kb, expert, table, f"answers.{to}", force=True, **reading)

    def evaluate(self, expert, table):
        nnes.evaluate(self.kb.load(expert), table)

    def forecast(self, expert):
        nnes.forecast(self.kb, expert)

    def rules(self, expert):
        self.kb.load(expert).rules()

    def report(self, expert):
        nnes.write_report(self.kb, expert, f"{expert}.html")

    def export(self, expert):
        self.kb.export(expert, f"{expert}.yaml", with_cases=True)

    def import_(self, file):
        self.kb.import_file(file, new_name())

    def migrate(self, file):
        nnes.KnowledgeBase(file).use("copy-0@1")
