import java.io.BufferedReader;
import java.io.FileReader;
import java.io.InputStreamReader;
import java.util.Arrays;
import weka.classifiers.Classifier;
import weka.core.Instances;

/**
 * Fits and times Weka's classifiers, with their defaults, in one JVM that stays warm.
 *
 * <p>A request is a line of four tab-separated fields: the classifier's class, a training and a test file in ARFF, and
 * the passes to time. The reply is a line of JSON.
 */
public class WekaServer {
    private static final double WARM_UP_SECONDS = 0.15;

    public static void main(String[] args) throws Exception {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = requests.readLine()) != null; ) {
            String[] fields = line.split("\t");
            System.out.println(trial(fields[0], read(fields[1]), read(fields[2]), Integer.parseInt(fields[3])));
        }
    }

    private static String trial(String name, Instances training, Instances test, int passes) throws Exception {
        Classifier classifier = (Classifier) Class.forName(name).getConstructor().newInstance();
        long start = System.nanoTime();
        classifier.buildClassifier(training);
        double fitting = secondsSince(start);

        double[][] answers = new double[test.numInstances()][];
        start = System.nanoTime();
        do { // timed passes should run compiled code
            answer(classifier, test, answers);
        } while (passes > 0 && secondsSince(start) < WARM_UP_SECONDS);

        start = System.nanoTime();
        for (int pass = 0; pass < passes; pass++) {
            answer(classifier, test, answers);
        }
        double answering = secondsSince(start);
        return "[" + fitting + ", " + answering + ", " + Arrays.deepToString(answers) + "]";
    }

    private static void answer(Classifier classifier, Instances test, double[][] answers) throws Exception {
        for (int row = 0; row < answers.length; row++) {
            answers[row] = classifier.distributionForInstance(test.instance(row));
        }
    }

    private static Instances read(String path) throws Exception {
        try (BufferedReader file = new BufferedReader(new FileReader(path))) {
            Instances cases = new Instances(file);
            cases.setClassIndex(cases.numAttributes() - 1);
            return cases;
        }
    }

    private static double secondsSince(long start) {
        return (System.nanoTime() - start) / 1e9;
    }
}
