/** Something the user can act on: the title says what happened, the message what to do. */
export class Failure extends Error {
  readonly title: string;

  constructor(title: string, advice: string) {
    super(advice);
    this.title = title;
  }
}

export function asFailure(error: unknown): Failure {
  return error instanceof Failure ? error : new Failure("Something went wrong", `Try again. (${String(error)})`);
}
