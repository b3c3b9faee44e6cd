/** Selects the animations that move the camera. With reduced motion, a deferred one does not. */

import { shouldAnimate } from "../components/reduced_motion.ts";
import type { ActionAnimation, AnimationQueue } from "../store/animations.ts";

/** Return the active animations that the camera follows. */
export function listTrackedAnimations({ activeAnimations }: AnimationQueue): ActionAnimation[] {
  return activeAnimations.value.filter(({ isDeferred }) => !isDeferred || shouldAnimate());
}
