/** The build wraps Go's loader in this function, so that it cannot touch the host's globals. */
export default function installGo<Timer>(
  globalObject: object,
  fs: { writeSync(descriptor: number, bytes: Uint8Array): number },
  setTimeout: (callback: () => void, delay: number) => Timer,
  clearTimeout: (timer: Timer) => void,
): void;
