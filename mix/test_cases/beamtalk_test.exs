# Presents each TestCase class of the project to ExUnit, with a test for each test method.
{:ok, _} = Application.ensure_all_started(:beamtalk)
:beamtalk_exception.keep_deep_stacks()
installed = :beamtalk_eunit.install_tests(Atom.to_string(Mix.Project.config()[:app]))

for class <- :beamtalk_test_process.classes(installed) do
  defmodule Module.concat(Beamtalk.Tests, to_string(:beamtalk_class_name.text(class))) do
    use ExUnit.Case

    @moduletag beamtalk: true, timeout: :infinity
    @class class
    @selectors :beamtalk_test_process.tests(class)

    setup_all do
      # The suite's owner has to outlive this process, for `tearDownOnce`.
      {:ok, owner} = Agent.start(fn -> :beamtalk_test_process.start(@class, @selectors) end)

      on_exit(fn ->
        Agent.get(owner, &:beamtalk_test_process.stop/1, :infinity)
        Agent.stop(owner)
      end)

      [owner: owner]
    end

    for selector <- @selectors do
      test "#{selector}", %{owner: owner} do
        run = &:beamtalk_test_process.run(&1, unquote(selector))

        with {:failed, failure} <- Agent.get(owner, run, :infinity) do
          flunk(to_string(:beamtalk_test_failure.detailed(failure)))
        end
      end
    end
  end
end
