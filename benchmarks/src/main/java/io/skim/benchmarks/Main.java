package io.skim.benchmarks;

import io.skim.benchmarks.cluster.ClusterCommand;
import io.skim.benchmarks.demo.Demo;
import io.skim.benchmarks.harness.BenchmarkException;
import io.skim.benchmarks.jmh.JmhCommand;
import io.skim.benchmarks.tpcds.TpcdsCommand;
import io.skim.benchmarks.workloads.EverydayCommand;
import io.skim.benchmarks.workloads.TpchCommand;
import io.skim.benchmarks.yardstick.YardstickCommand;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/** Picks the command, and turns its failure into a message and an exit status. */
@Command(
    name = "benchmarks/run",
    description = "Runs skim beside other readers of the same Parquet files.",
    subcommands = {
      Demo.class,
      YardstickCommand.class,
      EverydayCommand.class,
      ClusterCommand.class,
      TpchCommand.class,
      TpcdsCommand.class,
      JmhCommand.class
    })
public final class Main {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  private Main() {}

  public static void main(String[] args) {
    System.exit(commandLine().execute(args));
  }

  static CommandLine commandLine() {
    CommandLine main =
        new CommandLine(new Main())
            // A path may start with @, which would name a file of arguments.
            .setExpandAtFiles(false)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setParameterExceptionHandler((e, args) -> reportUsage(e))
            .setExecutionExceptionHandler(
                (e, command, parsed) -> {
                  if (!(e instanceof BenchmarkException)) {
                    throw e;
                  }
                  command.getErr().println(e.getMessage());
                  return CommandLine.ExitCode.SOFTWARE;
                });
    // A query may start with a -- comment, and JMH has options of its own.
    Objects.requireNonNull(main.getSubcommands().get("demo")).setStopAtPositional(true);
    Objects.requireNonNull(main.getSubcommands().get("jmh"))
        .setUnmatchedOptionsArePositionalParams(true);
    return main;
  }

  private static int reportUsage(ParameterException e) {
    CommandLine command = e.getCommandLine();
    command.getErr().println(e.getMessage());
    command.getErr().println("See " + command.getCommandSpec().qualifiedName() + " --help");
    return CommandLine.ExitCode.USAGE;
  }
}
