import type { BlobStore } from "./blob-store";
import type { Localiser } from "./localiser";
import type { Model } from "./model";
import type { Sandboxes } from "./sandbox";
import type { ScriptedModelSource } from "./scripted-model";
import type { Sources } from "./source";

/** All that the engine may touch. */
export interface EnginePorts {
  blobs: BlobStore;
  sources: Sources;
  localiser: Localiser;
  sandboxes: Sandboxes;
  scriptedModel: ScriptedModelSource;
  model: Model;
}
