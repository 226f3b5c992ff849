"""What a scikit-learn user would run in place of `nnes ask` and `nnes predict`.

python rival_scripts.py ask PIPELINE FACTS_AS_JSON
python rival_scripts.py predict PIPELINE TABLE OUTPUT
"""

import json
import pickle
import sys
from pathlib import Path

import pandas as pd


def ask(pipeline, facts):
    probabilities = pipeline.predict_proba(pd.DataFrame([json.loads(facts)]))[0]
    print(pipeline.classes_[probabilities.argmax()], probabilities.max())


def predict(pipeline, table, output):
    frame = pd.read_csv(table, engine="pyarrow")
    probabilities = pipeline.predict_proba(frame)
    frame["predicted"] = pipeline.classes_.take(probabilities.argmax(axis=1))
    frame["confidence"] = probabilities.max(axis=1)
    frame.to_csv(output, index=False)


if __name__ == "__main__":
    job, stored, *arguments = sys.argv[1:]
    {"ask": ask, "predict": predict}[job](pickle.loads(Path(stored).read_bytes()), *arguments)
