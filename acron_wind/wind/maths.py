"""What the formulas ask of a backend, such as numpy arrays or node sockets."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from math import tau
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

Value = Any
"""A number, a 3-vector or a rotation of some backend. Numbers and vectors mix in + - * and /."""
P = ParamSpec("P")
R = TypeVar("R")


class Quaternion(NamedTuple):
    real: Value
    axis: Value


class Maths(ABC):
    """Beyond the arithmetic operators. A backend may have quicker ways to do what is given here."""

    @abstractmethod
    def sin(self, angle: Value) -> Value: ...
    @abstractmethod
    def floor(self, value: Value) -> Value: ...
    @abstractmethod
    def fract(self, value: Value) -> Value: ...
    @abstractmethod
    def absolute(self, value: Value) -> Value: ...
    @abstractmethod
    def minimum(self, a: Value, b: Value) -> Value: ...
    @abstractmethod
    def maximum(self, a: Value, b: Value) -> Value: ...
    @abstractmethod
    def power(self, base: Value, exponent: Value) -> Value: ...
    @abstractmethod
    def greater(self, a: Value, b: Value) -> Value: ...
    @abstractmethod
    def vector(self, x: Value, y: Value, z: Value) -> Value: ...
    @abstractmethod
    def components(self, vector: Value) -> Sequence[Value]: ...
    @abstractmethod
    def dot(self, a: Value, b: Value) -> Value: ...
    @abstractmethod
    def cross(self, a: Value, b: Value) -> Value: ...
    @abstractmethod
    def length(self, vector: Value) -> Value: ...

    def normalize(self, vector: Value) -> Value:
        """Zero stays zero."""
        return vector * (1.0 / self.maximum(self.length(vector), 1e-20))

    def wave(self, cycles: Value) -> Value:
        """The sine of so many whole turns."""
        return self.sin(self.fract(cycles) * tau)

    def clamp(self, value: Value, low: Value = 0.0, high: Value = 1.0) -> Value:
        return self.minimum(self.maximum(value, low), high)

    def choose(self, condition: Value, off: Value, on: Value) -> Value:
        """Of two numbers, the second if the condition is above 0."""
        is_on = self.greater(condition, 0.0)
        return on * is_on + off * (1.0 - is_on)

    def rotation(self, real: Value, axis: Value) -> Value:
        """From a quaternion of any length."""
        scale = self.power(real * real + self.dot(axis, axis), -0.5)
        return Quaternion(real * scale, axis * scale)

    def compose(self, then: Value, first: Value) -> Value:
        axis = first.axis * then.real + then.axis * first.real + self.cross(then.axis, first.axis)
        return Quaternion(then.real * first.real - self.dot(then.axis, first.axis), axis)

    def rotate(self, rotation: Value, vector: Value) -> Value:
        real, axis = rotation
        return self.cross(axis, self.cross(axis, vector) + vector * real) * 2.0 + vector

    def share(
        self, function: Callable[Concatenate["Maths", P], R], *args: P.args, **kwargs: P.kwargs
    ) -> R:
        """Call a function that is called often. A node tree builds its nodes once."""
        return function(self, *args, **kwargs)
