"""The peers that nnes races, each in its best ordinary set-up. Each answers with labels and probabilities."""

from functools import partial
from itertools import product

import numpy as np
import onnxruntime
import polars as pl
import sklearn
from sklearn.compose import make_column_transformer
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from benchmarks.timing import THREADS, race
from nnes.exchange.onnx import to_onnx

BATCHES = [2048, 16_384, 131_072]  # rows a run; one huge run would fall out of the cache
TUNING_ROWS = 30_000


class Runtime:
    """ONNX Runtime on an exported expert, with whichever threads and batch size suit it best."""

    def __init__(self, expert):
        model = to_onnx(expert).SerializeToString()
        self.kinds = {each.name: float if each.is_number else object for each in expert.attributes}
        self.sessions = [_session(model, threads) for threads in sorted({1, THREADS})]

    def tuned(self, frame):
        """The quickest way to answer such a frame, as a function of it."""
        sample = frame.head(TUNING_ROWS)
        batches = sorted({min(batch, len(sample)): batch for batch in BATCHES}.values())
        ways = [partial(self._predict, *way) for way in product(self.sessions, batches)]
        return ways[np.argmin(race(*(partial(way, sample) for way in ways)))]

    def ask(self, facts):
        return self.sessions[0].run(None, {name: np.array([facts[name]], kind) for name, kind in self.kinds.items()})

    def _predict(self, session, batch, frame):
        if len(frame) <= BATCHES[1]:
            parts = self._run(session, batch, frame)
        else:  # a block at a time, since converting a million rows of text at once is several times slower
            block = max(batch, BATCHES[1]) if object in self.kinds.values() else len(frame)
            starts = range(0, len(frame), block)
            parts = [part for start in starts for part in self._run(session, batch, frame[start : start + block])]
        return parts[0] if len(parts) == 1 else [np.concatenate(each) for each in zip(*parts, strict=True)]

    def _run(self, session, batch, frame):
        columns = {name: np.asarray(frame[name].to_numpy(), kind) for name, kind in self.kinds.items()}
        return [
            session.run(None, {name: column[start : start + batch] for name, column in columns.items()})
            for start in range(0, len(frame), batch)
        ]


def _session(model, threads):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.force_spinning_stop", "1")  # or it would burn a core in the next turn
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def fitted_pipeline(table, **mlp):
    """Scaling, one-hot categories and an MLP in float32, without any step that the table does not need."""
    cases = table[:, :-1]
    categories = [name for name, kind in cases.schema.items() if kind == pl.String]
    steps = [FunctionTransformer(np.float32), StandardScaler(copy=False)]
    if categories:
        one_hot = OneHotEncoder(sparse_output=False, dtype=np.float32), categories
        steps = [make_column_transformer(one_hot, remainder=make_pipeline(*steps))]
    pipeline = make_pipeline(*steps, MLPClassifier(random_state=0, **mlp))
    return pipeline.fit(cases.to_pandas(), table[:, -1].to_numpy())


def pipeline_answers(pipeline, frame):
    with sklearn.config_context(assume_finite=True):
        probabilities = pipeline.predict_proba(frame)  # one pass, where `predict` as well would make two
    return pipeline.classes_.take(probabilities.argmax(axis=1)), probabilities
