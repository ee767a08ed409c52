import "./styles.css";
import type { Metadata } from "next";
import Link from "next/link";
import type { ReactNode } from "react";

export const metadata: Metadata = { title: "mcpwasm in Studio", icons: "data:," };

export default function Layout({ children }: { children: ReactNode }): ReactNode {
  return (
    <html lang="en">
      <body>
        <nav>
          <Link href="/">In this browser</Link>
          <Link href="/shared">Shared, on the Worker</Link>
        </nav>
        {children}
      </body>
    </html>
  );
}
