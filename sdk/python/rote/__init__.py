"""What a Python script imports. rote makes each call, so the script never holds a credential."""

from ._client import Adapter, Rote
from ._host import RoteError
from ._output import FlowOutput
from ._tasks import Task, TaskQueue

__all__ = ["Adapter", "FlowOutput", "Rote", "RoteError", "Task", "TaskQueue"]
