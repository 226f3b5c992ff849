"""A pickled scikit-learn pipeline behind FastAPI, as a careful user would serve it: with no thread pool and no log."""

import argparse
import pickle
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import sklearn
import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel


class Case(BaseModel):
    facts: dict[str, Any]


def create_app(pipeline):
    app, names = FastAPI(), list(pipeline[0].feature_names_in_)

    def answer(cases):
        probabilities = dict(zip(pipeline.classes_, pipeline.predict_proba(cases)[0].tolist(), strict=True))
        return {"value": max(probabilities, key=probabilities.get), "probabilities": probabilities}

    @app.post("/frame")
    async def by_name(case: Case) -> dict[str, Any]:
        return answer(pd.DataFrame([case.facts]))

    @app.post("/array")
    async def by_place(case: Case) -> dict[str, Any]:
        return answer(np.array([[case.facts[name] for name in names]]))

    return app


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pipeline", type=Path)
    parser.add_argument("--port", type=int)
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    sklearn.set_config(assume_finite=True)
    uvicorn.run(
        create_app(pickle.loads(args.pipeline.read_bytes())), port=args.port, log_level="warning", access_log=False
    )
