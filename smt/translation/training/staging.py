"""The folder in which a model is built, which a stopped run finds again."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from bitext.errors import UserError
from bitext.runtime.journal import Journal
from bitext.storage.manifests import MANIFEST, read_manifest
from bitext.storage.model_folders import growing_folder
from bitext.storage.swapping import (
    claiming_destination,
    delete_own_files,
    refuse_foreign_files,
    swap_into_place,
)
from bitext.text.lines import PathLike
from smt.translation.context.networks import FOLDER as NETWORKS
from smt.translation.decoder.binary import BINARY
from smt.translation.model_folder import (
    ALL_FILES,
    KIND,
    PREPARERS,
    VERSION,
    has_networks,
    own_files,
    planned_files,
)
from smt.translation.morphology.model import FOLDER as LEMMAS

_log = logging.getLogger(__name__)


@contextmanager
def staging_for(
    output: PathLike, overwrite: bool, inputs: Iterable[object] = ()
) -> Iterator["Staging"]:
    """Refuse an output that can't be written, and keep other runs away from one that can."""
    with claiming_destination(output, overwrite, inputs, own_files):
        yield Staging(output, overwrite)


class Staging:
    """`NAME.unfinished`, which becomes `NAME` when the model is whole."""

    def __init__(self, output: PathLike, overwrite: bool) -> None:
        self._output, self._overwrite = output, overwrite
        self.folder = Path(f"{Path(output).resolve()}.unfinished")
        self._journal = Journal(self.folder)
        if self.folder.exists():
            if not self._is_ours():
                raise UserError(f"{self.folder} is in the way. Move it, or choose another name")
            refuse_foreign_files(self.folder, self._own_files())

    def open(
        self, fingerprint: str | None, settings: Mapping[str, Any], inputs: Mapping[str, str]
    ) -> None:
        """Keep the finished steps of an earlier run with this fingerprint, or else start afresh.

        `settings` and `inputs` go into the manifest.
        """
        if self.folder.exists():
            steps, whole = self._journal.read() or (set(), set())
            if fingerprint in steps:
                _log.info("resuming from %s", self.folder)
                half_made = set(self._own_files()) - whole
                delete_own_files(self.folder, half_made, spared=self._journal.path)
                return
            _log.info(
                "%s is damaged, or was made from other text or settings, so training starts again",
                self.folder,
            )
            delete_own_files(self.folder, self._own_files())
        with growing_folder(self.folder, KIND, VERSION, settings) as model:
            model.inputs.update(inputs)
            model.parts += [*PREPARERS, *[NETWORKS] * has_networks(settings)]
            model.parts += [LEMMAS] * bool(settings.get("lemmas"))
            model.files += planned_files(settings, inputs)
        self.keep(fingerprint or "")

    def keep(self, step: str) -> None:
        """Note that a step has ended, so that all the files made so far are whole."""
        files = (self.folder / name for name in self._own_files())
        self._journal.record(step, filter(Path.exists, files))

    def finish(self) -> None:
        """Give the model its name."""
        swap_into_place(self.folder, self._output, self._overwrite, own_files)
        Journal(Path(self._output)).path.unlink(missing_ok=True)

    def _is_ours(self) -> bool:
        with suppress(UserError):
            return read_manifest(self.folder)["kind"] == KIND
        return self.folder.is_dir() and (
            self._journal.path.exists() or not any(self.folder.iterdir())
        )

    def _own_files(self) -> list[str]:
        """Any manifest here may have been cut short, and then can't list its files."""
        inner = (*PREPARERS, NETWORKS, LEMMAS, f"{BINARY}/*")
        patterns = [f"{part}/{name}" for part in inner for name in (MANIFEST, "*.npy")]
        found = (path for pattern in patterns for path in self.folder.glob(pattern))
        names = [MANIFEST, *(path.relative_to(self.folder).as_posix() for path in found)]
        try:
            return [*names, *own_files(self.folder)]
        except UserError:
            return [*names, *ALL_FILES]
