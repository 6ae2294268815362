defmodule Mix.Tasks.Compile.Beamtalk do
  @moduledoc """
  Compiles the `.bt` files in `lib` and `src`, and in the test environment those in `test`.

  It runs by itself in the project that Mix was started in. A library, or an application of an
  umbrella, lists `:beamtalk` in its `:compilers`, before `:app`.
  """
  use Mix.Task.Compiler

  @recursive true
  @test_cases Path.expand("../../../test_cases", __DIR__)

  @impl true
  def run(_arguments) do
    config = Mix.Project.config()
    tests = if Mix.env() == :test, do: test_folders(config), else: []
    File.mkdir_p!(Mix.Project.compile_path())
    Code.prepend_path(Mix.Project.compile_path())

    case :beamtalk_rebar3.build(describe(config, tests)) do
      :ok ->
        if tests != [], do: Mix.ProjectStack.merge_config(test_paths: tests ++ [@test_cases])
        {:noop, []}

      :error ->
        {:error, []}
    end
  end

  @doc false
  def after_elixir({status, diagnostics}) do
    # Mix calls a hook only once, and IEx may compile again.
    Mix.Task.Compiler.after_compiler(:elixir, &after_elixir/1)
    listed? = :beamtalk in (Mix.Project.config()[:compilers] || [])

    if status != :error and not listed? and run([]) == {:error, []},
      do: {:error, diagnostics},
      else: {status, diagnostics}
  end

  defp test_folders(config) do
    Enum.filter(config[:test_paths] || ["test"], &(&1 != @test_cases and File.dir?(&1)))
  end

  defp describe(config, tests) do
    %{
      name: Atom.to_string(config[:app]),
      keys: [vsn: to_charlist(config[:version]), description: to_charlist(config[:description])],
      uses: Enum.map(Mix.Project.deps_apps(), &Atom.to_string/1),
      folder: to_charlist(File.cwd!()),
      sources: Enum.map(["lib", "src"], &to_charlist(Path.expand(&1))),
      tests: Enum.map(tests, &to_charlist(Path.expand(&1))),
      ebin: to_charlist(Mix.Project.compile_path()),
      # Mix reloads the Elixir and Erlang modules itself.
      spared: [config[:app]],
      warn: &IO.puts(:stderr, &1)
    }
  end
end
