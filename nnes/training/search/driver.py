"""The default search."""

import numpy as np

from nnes.encoding.inputs import Encoding, one_hot
from nnes.network import Network, Shape
from nnes.training.descent import Descent, cosine
from nnes.training.examples import Examples, numbers_of, standard_ramp
from nnes.training.lesson import Lesson, Run, Splits, Trained, refuse_divergence
from nnes.training.search.settings import Search


def train_default(lesson: Lesson, splits: Splits, effort: str, settings: Search, run: Run) -> Trained:
    rng = np.random.default_rng(run.seed)
    samples = enumerate(map(numbers_of, lesson.attributes, lesson.facts))
    ramps = tuple(standard_ramp(index, numbers) for index, numbers in samples if len(numbers))
    examples = Examples(lesson, Encoding(lesson.attributes, ramps, one_hot(lesson.attributes)))
    seen = np.vstack([splits.train, np.ones((2, len(lesson)), bool)])
    shape = Shape(examples.encoding.size, (32, 32), examples.outputs, shortcut=True)
    network = Network(shape, rng.normal(0, 0.1, (len(seen), shape.size)).astype(np.float32))
    descent = Descent(network, examples, seen, 128, rng)
    for step in range(300):
        rate = cosine(settings.learning_rate, step / 300)
        descent.adam.step(descent.slope() + network.weights / len(lesson), rate)
        run.progress("Training", step / 300)
    refuse_divergence(network.weights)
    held_out = examples.held_out(Network(shape, network.weights[:-2]), splits)[0]
    final = examples.uncentred(Network(shape, network.weights[-2:]))
    return Trained(examples.encoding, examples.targets, final, held_out)
