from typing import Any, Dict, List, Optional, Tuple  # noqa: F401, UP035

BroadcastingList1 = BroadcastingList2 = BroadcastingList3 = List  # noqa: UP006
