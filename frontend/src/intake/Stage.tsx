import type { ReactNode } from "react";

/** A picture, with what to do about it alongside. */
export function Stage({ title, screen, children }: { title: string; screen: ReactNode; children: ReactNode }) {
  return (
    <div className="my-auto grid grid-cols-1 items-center gap-4 lg:grid-cols-[minmax(0,1fr)_25rem]">
      {screen}
      <section className="card flex flex-col gap-4 self-stretch">
        <h1 className="line-clamp-3 text-3xl font-bold tracking-tight wrap-anywhere">{title}</h1>
        {children}
      </section>
    </div>
  );
}
