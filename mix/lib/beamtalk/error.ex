defmodule Beamtalk.Error do
  @moduledoc "A Beamtalk error. `object` is the exception itself, to which messages can be sent."

  defexception [:message, :class, :kind, :object]

  @type t :: %__MODULE__{message: String.t(), class: String.t(), kind: atom, object: map}

  @doc "For an error that Erlang's `:beamtalk` raised or answered."
  @spec from(map) :: t
  def from(%{"$beamtalk_class": class} = object) do
    %__MODULE__{
      message: :beamtalk_exception.format(object),
      class: to_string(:beamtalk_class_name.text(class)),
      kind: :beamtalk.send(object, :kind, []),
      object: object
    }
  end
end
