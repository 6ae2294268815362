defmodule Beamtalk do
  @moduledoc "Beamtalk for Elixir programs: Erlang's `:beamtalk`, with errors as `Beamtalk.Error`."

  @doc "The class with this name."
  @spec class(atom) :: tuple
  def class(name), do: raising(fn -> :beamtalk.class(name) end)

  @doc "Answers the result of a message, or raises its error."
  @spec send(term, atom, [term]) :: term
  def send(receiver, selector, arguments \\ []) do
    raising(fn -> :beamtalk.send(receiver, selector, arguments) end)
  end

  @doc "Evaluates whatever the prompt takes. Variables last between calls."
  @spec eval(String.t()) :: {:ok, term} | {:error, Beamtalk.Error.t()}
  def eval(source), do: result(:beamtalk.eval(source))

  @doc "Loads a file, a folder or a package, and answers its classes."
  @spec load(Path.t()) :: {:ok, [tuple]} | {:error, Beamtalk.Error.t()}
  def load(path), do: result(:beamtalk.load(path))

  defp result({:error, error}), do: {:error, Beamtalk.Error.from(error)}
  defp result(ok), do: ok

  defp raising(call) do
    call.()
  catch
    :error, %{"$beamtalk_class": _} = error ->
      reraise Beamtalk.Error.from(error), :beamtalk.name_methods(__STACKTRACE__)
  end
end
