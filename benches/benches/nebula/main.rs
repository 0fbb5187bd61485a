//! Times the NebulaGraph decoder, on one thread, from protobuf bytes to each kind of result.
//!
//! Times are CPU time, without freeing the result. `NEBULA_BENCH_SCALE` multiplies the rows,
//! `NEBULA_BENCH_UNUSUAL` picks the sweep's shapes, and `NEBULA_BENCH_SAVE` names a folder to save the messages in.

mod clock;
mod shapes;
mod unusual;
mod visit;

use std::hint::black_box;
use std::time::Duration;

use criterion::{BatchSize, Criterion, SamplingMode, Throughput};
use nebula_client::render::{Format, Printer};
use nebula_client::testing::{FakeServer, PASSWORD, ServerOptions};
use nebula_client::{ConnectOptions, Response, Session};

fn main() {
    let mut criterion = Criterion::default()
        .with_measurement(clock::CpuTime)
        .sample_size(10)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    let scale =
        std::env::var("NEBULA_BENCH_SCALE").map_or(1.0, |scale| scale.parse().expect("a number"));
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .expect("a runtime");

    let shapes = if std::env::var_os("NEBULA_BENCH_UNUSUAL").is_some() {
        unusual::ALL
    } else {
        shapes::ALL
    };
    for &(name, rows, shape) in shapes {
        let bytes = shape((f64::from(rows) * scale) as u32).encode();
        if let Some(folder) = std::env::var_os("NEBULA_BENCH_SAVE") {
            std::fs::write(
                std::path::Path::new(&folder).join(format!("{name}.bin")),
                &bytes,
            )
            .expect("a folder");
        }
        let mut group = criterion.benchmark_group(name);
        group
            .sampling_mode(SamplingMode::Flat)
            .throughput(Throughput::Bytes(bytes.len() as u64));
        macro_rules! time {
            ($id:literal, $work:expr) => {
                group.bench_function($id, |bencher| {
                    bencher.iter_batched(|| (), |()| $work, BatchSize::PerIteration)
                })
            };
        }
        let response = || Response::decode(black_box(bytes.clone())).unwrap();
        let table = || {
            let mut table = response().table.unwrap();
            table.set_huge_pages(true);
            table
        };

        let mut copy = bytes.to_vec();
        time!("copy", black_box(&mut copy).copy_from_slice(&bytes));
        time!("rows", table().rows().unwrap());
        time!("columns", visit::table(&table()).unwrap());
        time!("arrow", table().to_arrow().unwrap());

        let mut out = Vec::new();
        let mut print = |format| {
            out.clear();
            Printer::new(format).print(&response(), &mut out).unwrap();
        };
        time!("json", print(Format::Json));
        time!("csv", print(Format::Csv));
        time!("table", print(Format::Table));
        time!("serde", {
            out.clear();
            for rows in table().row_batches() {
                serde_json::to_writer(&mut out, &rows.unwrap()).unwrap();
            }
        });

        let answer = bytes.clone();
        let server = FakeServer::start(ServerOptions::default(), move |_| answer.clone().into());
        let options = ConnectOptions {
            huge_pages: true,
            ..server.connect_options()
        };
        let session = runtime
            .block_on(Session::connect(options, PASSWORD))
            .unwrap();
        let receive = || runtime.block_on(session.execute("RETURN 1")).unwrap();
        time!("receive", receive());
        time!("loopback", receive().rows().unwrap());
        group.finish();
    }
    criterion.final_summary();
}
