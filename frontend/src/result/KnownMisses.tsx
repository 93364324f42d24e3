export function KnownMisses({ misses }: { misses: string[] }) {
  return (
    <section className="card text-lg/snug">
      <h2 className="heading">What a verdict can and cannot say</h2>
      <p className="mt-2">
        <b>REAL means that no manipulation was found</b>, not that there is none. FAKE is a reason to look closer, not
        proof.
      </p>
      {misses.length > 0 && (
        <>
          <p className="mt-4 font-semibold">This model was measured to miss:</p>
          <ul className="mt-1 grid list-disc gap-1 pl-6 text-quiet">
            {misses.map((miss) => (
              <li key={miss}>{miss}</li>
            ))}
          </ul>
        </>
      )}
    </section>
  );
}
