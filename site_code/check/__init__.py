"""A lesson and its run in, findings out.

`site_code.check` is also the API's function, while `site_code.check.report` is an address that
programs import. So this package can be called, and passes the call on.
"""

import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any


class _CallablePackage(ModuleType):
    @property
    def __wrapped__(self) -> Callable[..., Any]:  # `inspect.signature` follows this.
        from site_code.api import check

        return check

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self.__wrapped__(*arguments, **options)


sys.modules[__name__].__class__ = _CallablePackage
