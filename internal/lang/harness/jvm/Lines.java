import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import java.util.regex.*;
import java.util.stream.*;
import org.jacoco.core.analysis.*;
import org.jacoco.core.data.ExecutionDataStore;
import org.jacoco.core.tools.ExecFileLoader;
import org.objectweb.asm.*;
import org.objectweb.asm.tree.*;

/** Writes JaCoCo's data for the files in cover.txt as lcov. Its arguments are the root, the scratch folder, the scope and the data files. */
public class Lines {
    static final Pattern PACKAGE = Pattern.compile("(?m)^package\\s+([\\w.]+)");
    static final Pattern MAY_THROW = Pattern.compile("^(?!\\s*throw\\b).*[(\\[/%]");

    /** The names of the methods that a loaded class calls. */
    static final Set<String> called = new HashSet<>();

    public static void main(String[] args) throws IOException {
        Path scratch = Paths.get(args[1]);
        boolean onlyLoaded = args[2].equals("loaded");
        ExecFileLoader loader = new ExecFileLoader();
        for (int i = 3; i < args.length; i++) {
            loader.load(Paths.get(args[i]).toFile());
        }
        ExecutionDataStore data = loader.getExecutionDataStore();
        Map<Path, IClassCoverage> classes = new HashMap<>();
        for (Path file : classFiles(Paths.get(args[0]))) {
            byte[] bytes = Files.readAllBytes(file);
            new Analyzer(data, coverage -> classes.put(file, coverage)).analyzeClass(bytes, file.toString());
            if (classes.containsKey(file) && data.contains(classes.get(file).getName())) {
                addCalls(bytes);
            }
        }
        if (classes.values().stream().noneMatch(coverage -> data.contains(coverage.getName()))) {
            System.out.println("it holds none of the project's classes");
            System.exit(1);
        }
        StringBuilder lcov = new StringBuilder();
        for (String file : Files.readAllLines(scratch.resolve("cover.txt"))) {
            String source = new String(Files.readAllBytes(Paths.get(file)), StandardCharsets.ISO_8859_1);
            List<IClassCoverage> own = classesOf(file, source, classes);
            boolean measured = !onlyLoaded || own.stream().anyMatch(coverage -> data.contains(coverage.getName()));
            if (measured && !own.isEmpty() && own.stream().noneMatch(IClassCoverage::isNoMatch)) {
                lcov.append("SF:").append(file).append('\n');
                own.forEach(coverage -> coverage.getMethods().forEach(method -> addLines(method, source.split("\r\n|\r|\n"), lcov)));
            }
        }
        Files.write(scratch.resolve("lines.lcov"), lcov.toString().getBytes(StandardCharsets.UTF_8));
    }

    static List<Path> classFiles(Path root) throws IOException {
        Pattern compiled = Pattern.compile(".*[/\\\\](test-|kotlin-)?classes[/\\\\].*\\.class");
        try (Stream<Path> files = Files.walk(root)) {
            return files.filter(file -> compiled.matcher(file.toString()).matches()).collect(Collectors.toList());
        }
    }

    static void addCalls(byte[] bytes) {
        ClassNode node = new ClassNode();
        new ClassReader(bytes).accept(node, ClassReader.SKIP_DEBUG);
        for (MethodNode method : node.methods) {
            for (AbstractInsnNode instruction : method.instructions.toArray()) {
                if (instruction instanceof MethodInsnNode) {
                    called.add(((MethodInsnNode) instruction).name);
                } else if (instruction instanceof InvokeDynamicInsnNode) {
                    Arrays.stream(((InvokeDynamicInsnNode) instruction).bsmArgs)
                        .filter(Handle.class::isInstance).forEach(handle -> called.add(((Handle) handle).getName()));
                }
            }
        }
    }

    static List<IClassCoverage> classesOf(String file, String source, Map<Path, IClassCoverage> classes) {
        Matcher declared = PACKAGE.matcher(source);
        String packageName = declared.find() ? declared.group(1).replace('.', '/') : "";
        String module = file.substring(0, file.replace('\\', '/').lastIndexOf("/src/") + 1);
        String name = Paths.get(file).getFileName().toString();
        return classes.entrySet().stream().filter(entry -> entry.getKey().toString().startsWith(module)).map(Map.Entry::getValue)
            .filter(coverage -> name.equals(coverage.getSourceFileName()) && packageName.equals(coverage.getPackageName()))
            .collect(Collectors.toList());
    }

    /**
     * JaCoCo counts code as missed if an exception left it, even an expected one. So of a stretch of missed lines, those up to
     * the first that may throw are not reported, and none are of a method that may have been left in this way at its start.
     */
    static void addLines(IMethodCoverage method, String[] source, StringBuilder lcov) {
        boolean entered = method.getInstructionCounter().getCoveredCount() > 0;
        boolean doubtful = entered || called.contains(method.getName());
        List<Integer> missed = new ArrayList<>();
        for (int line = Math.max(1, method.getFirstLine()); line <= Math.min(source.length, method.getLastLine()); line++) {
            int status = method.getLine(line).getStatus();
            if (status == ICounter.NOT_COVERED && doubtful && MAY_THROW.matcher(source[line - 1]).find()) {
                if (!entered) {
                    return;
                }
                missed.clear();
                doubtful = false;
            } else if (status == ICounter.NOT_COVERED) {
                missed.add(line);
            } else if (status != ICounter.EMPTY) {
                missed.forEach(each -> lcov.append("DA:").append(each).append(",0\n"));
                missed.clear();
                doubtful = true;
                lcov.append("DA:").append(line).append(",1\n");
            }
        }
        missed.forEach(each -> lcov.append("DA:").append(each).append(",0\n"));
    }
}
