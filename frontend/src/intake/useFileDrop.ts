import { useEffect, useEffectEvent, useState } from "react";

/** Takes a file dropped anywhere: a near miss would otherwise open it in the browser. True while one hovers. */
export function useFileDrop(onFile: (file: File) => void): boolean {
  const [hovering, setHovering] = useState(false);
  const take = useEffectEvent(onFile);

  useEffect(() => {
    const listeners = new AbortController();
    function listen(type: "dragover" | "dragleave" | "drop") {
      const handle = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        setHovering(type === "dragover" || (type === "dragleave" && event.relatedTarget !== null));
        const file = event.dataTransfer.files[0];
        if (type === "drop" && file) take(file);
      };
      window.addEventListener(type, handle, { signal: listeners.signal });
    }
    (["dragover", "dragleave", "drop"] as const).forEach(listen);
    return () => listeners.abort();
  }, []);

  return hovering;
}
