Code.require_file("applications.exs", __DIR__)

defmodule Beamtalk.MixProject do
  use Mix.Project

  alias Beamtalk.MixProject.Applications

  # Until this module is compiled, Mix's current project is the one that depends on it.
  @archive Applications.archive(Mix.Project.config(), Mix.Project.project_file())

  if Mix.Project.get() do
    Mix.Task.Compiler.after_compiler(:elixir, &Mix.Tasks.Compile.Beamtalk.after_elixir/1)
  end

  def project do
    [
      app: :beamtalk,
      version: to_string(Applications.keys(:beamtalk)[:vsn]),
      elixir: "~> 1.14",
      deps: deps(),
      aliases: [compile: [fn _ -> Applications.build(@archive) end, "compile"]],
      xref: [exclude: :all]
    ]
  end

  # Http needs inets and ssl, and a release has only what is listed.
  def application do
    [applications: [:elixir, :inets, :ssl | Applications.keys(:beamtalk)[:applications]]]
  end

  # Mix has to know of them to keep them on the code path. Left to build them, it would fetch rebar3.
  defp deps do
    for name <- Applications.names(), name != :beamtalk do
      {name, path: Applications.folder(name), manager: :make, compile: false, app: false}
    end
  end
end
