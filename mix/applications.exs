defmodule Beamtalk.MixProject.Applications do
  @moduledoc "Puts Beamtalk's OTP applications into a Mix build, from their sources or from an archive."

  @root Path.dirname(__DIR__)

  def names do
    for name <- Enum.sort(File.ls!(Path.join(@root, "apps"))),
        String.starts_with?(name, "beamtalk"),
        do: String.to_atom(name)
  end

  def folder(name), do: Path.join(@root, "apps/#{name}")

  def keys(name) do
    {:ok, [{:application, _, keys}]} = :file.consult("#{folder(name)}/src/#{name}.app.src")
    keys
  end

  def archive(config, project_file) do
    case config[:beamtalk_archive] do
      nil ->
        nil

      {location, digest} when is_binary(location) and is_binary(digest) ->
        path = Path.expand(location, Path.dirname(project_file))
        {if(location =~ "://", do: location, else: path), digest}

      other ->
        Mix.raise("beamtalk_archive must be {path_or_url, sha256}, not #{inspect(other)}")
    end
  end

  def build(archive) do
    libraries = Path.dirname(Mix.Project.app_path())
    stamp = Path.join(Mix.Project.app_path(), "beamtalk.stamp")
    inputs = :erlang.md5(:erlang.term_to_binary({System.otp_release(), archive, source_times()}))

    if File.read(stamp) != {:ok, inputs} do
      for name <- names(), do: File.rm_rf!(Path.join(libraries, "#{name}"))
      for name <- names(), do: File.mkdir_p!(ebin(libraries, name))
      if archive, do: unpack(archive, libraries), else: compile(libraries)
      # Mix writes this one, with the Elixir modules in it.
      File.rm!(Path.join(ebin(libraries, :beamtalk), "beamtalk.app"))
      File.write!(stamp, inputs)
    end

    for name <- names(), do: Code.prepend_path(ebin(libraries, name))
    :ok
  end

  defp source_times do
    for pattern <- ["apps/*/{src,include,classes}/**/*", "native/*/src/**/*", "stdlib/**/*"],
        path <- files(@root, pattern),
        do: {path, File.stat!(path).mtime}
  end

  defp unpack({location, digest}, libraries) do
    arguments = [location, digest, Path.join(Path.dirname(libraries), "beamtalk-archives")]
    unpacked = String.trim_trailing(script("unpack-archive", arguments, []), "\n")

    for name <- names() do
      File.cp_r!(Path.join(unpacked, "#{name}"), Path.join(libraries, "#{name}"))
    end
  end

  defp compile(libraries) do
    Mix.shell().info("Building Beamtalk")
    printing = [into: IO.stream(:stdio, :line)]

    for name <- names() do
      target = Path.join(libraries, "#{name}")
      Code.prepend_path(ebin(libraries, name))
      include = Path.join(folder(name), "include")
      if File.dir?(include), do: File.cp_r!(include, Path.join(target, "include"))
      for crate <- crates(name), do: script("build-nif", [crate], [cd: target] ++ printing)
    end

    for(name <- names(), file <- files(folder(name), "src/**/*.erl"), do: {name, file})
    |> Task.async_stream(&compile_erlang(&1, libraries), timeout: :infinity)
    |> Enum.each(fn {:ok, ok?} -> ok? || Mix.raise("Beamtalk's Erlang did not compile") end)

    script("build-library", [libraries], printing)
    for name <- names(), do: write_app_file(name, ebin(libraries, name))
  end

  defp crates(name) do
    case :file.consult(Path.join(folder(name), "rebar.config")) do
      {:ok, config} ->
        for {:compile, command} <- config[:pre_hooks] || [],
            ["../../scripts/build-nif", crate] <- [String.split(to_string(command))],
            do: crate

      {:error, :enoent} ->
        []
    end
  end

  defp compile_erlang({name, file}, libraries) do
    include = to_charlist(Path.join(folder(name), "include"))
    outdir = to_charlist(ebin(libraries, name))
    options = [:debug_info, :report_errors, i: include, outdir: outdir]
    match?({:ok, _}, :compile.file(to_charlist(file), options))
  end

  defp write_app_file(name, ebin) do
    modules = for beam <- files(ebin, "*.beam"), do: String.to_atom(Path.basename(beam, ".beam"))
    text = :io_lib.format("~tp.~n", [{:application, name, [{:modules, modules} | keys(name)]}])
    File.write!(Path.join(ebin, "#{name}.app"), IO.chardata_to_string(text))
  end

  defp script(name, arguments, options) do
    case System.cmd(Path.join(@root, "scripts/#{name}"), arguments, options) do
      {output, 0} -> output
      {_, _} -> Mix.raise("Beamtalk was not built: scripts/#{name} failed")
    end
  end

  defp ebin(libraries, name), do: Path.join(libraries, "#{name}/ebin")

  # The folder's own name is no pattern.
  defp files(folder, pattern) do
    for path <- :filelib.wildcard(to_charlist(pattern), to_charlist(folder)),
        do: Path.join(folder, path)
  end
end
